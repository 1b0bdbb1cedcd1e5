- id: chanopt-lint
  name: chanopt lint
  description: Find syntax errors, and what is wrong in the channels of Promela models
  language: golang
  entry: chanopt lint
  files: \.(pml|prom|promela)$
  require_serial: true
