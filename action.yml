name: Vector Workbench report
description: Says what a pull request means, in the job's summary, and fails for the errors that it brings.
branding: { icon: check-square, color: blue }

inputs:
  base:
    description: The branch that the work will be merged into. By default the pull request's base, or else the default branch.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  strict:
    description: Also fail for the warnings and the drift that the branch brings.
    default: 'false'
  root:
    description: The project's folder in the checkout.
    default: .

outputs:
  markdown:
    description: The path of the report.
    value: ${{ steps.report.outputs.markdown }}
  sarif:
    description: The path of its findings in SARIF.
    value: ${{ steps.report.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build Vector Workbench
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [ ! -f dist/bin/vector-workbench.cjs ]; then
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          node scripts/build.mjs
        fi

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.root }}
      env:
        BASE: ${{ inputs.base }}
      run: |
        refs=("+refs/heads/$BASE:refs/remotes/origin/$BASE")
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "${refs[@]}" "$(git rev-parse HEAD)"
        elif ! git rev-parse --quiet --verify "refs/remotes/origin/$BASE" >/dev/null; then
          git fetch --quiet --no-tags origin "${refs[@]}"
        fi

    - name: Report
      id: report
      shell: bash
      working-directory: ${{ inputs.root }}
      env:
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
      run: |
        report=(node "$GITHUB_ACTION_PATH/dist/bin/vector-workbench.cjs" report --root . --base "origin/$BASE")
        if [ "$STRICT" = true ]; then report+=(--strict); fi
        out=$(mktemp -d "$RUNNER_TEMP/vector-report.XXXXXX")
        # The exit code and the summary come from the second call.
        GITHUB_STEP_SUMMARY='' "${report[@]}" --format sarif >"$out/report.sarif" || true
        if [ -s "$out/report.sarif" ]; then echo "sarif=$out/report.sarif" >>"$GITHUB_OUTPUT"; fi
        echo "markdown=$out/report.md" >>"$GITHUB_OUTPUT"
        "${report[@]}" | tee "$out/report.md"
