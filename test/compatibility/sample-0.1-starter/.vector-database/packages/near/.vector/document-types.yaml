document-types:
  rfc: { layout: directory, code-width: 3 }
