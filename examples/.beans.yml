beans:
  path: .beans
  prefix: shed-
  id_length: 4
