near: { type: file, url: ../near-docs }
