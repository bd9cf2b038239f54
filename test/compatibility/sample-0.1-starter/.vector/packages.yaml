near:
  type: file
  url: ../near
