// Times queries inside one long-lived process, as in the editor. Arguments: the project, and a JSON file of queries.
