interface Node {
  id: string;
  dependencies: readonly string[];
}

/** Each task after its dependencies, otherwise as given. Unknown dependencies are ignored, and each cycle is cut. */
export function inDependencyOrder<Task extends Node>(
  tasks: readonly Task[],
  onCycle?: (cycle: Task[]) => void,
): Task[] {
  const byId = new Map(tasks.toReversed().map(task => [task.id, task]));
  const ordered = new Set<Task>();
  const trail = new Set<Task>();
  const visit = (task: Task): void => {
    if (ordered.has(task)) return;
    if (trail.has(task)) {
      const open = [...trail];
      return onCycle?.(open.slice(open.indexOf(task)));
    }
    trail.add(task);
    for (const id of task.dependencies) {
      const dependency = byId.get(id);
      if (dependency) visit(dependency);
    }
    trail.delete(task);
    ordered.add(task);
  };
  tasks.forEach(visit);
  return [...ordered];
}
