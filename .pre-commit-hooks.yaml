- id: betahat
  name: betahat check
  description: Check every algebraic step in the notes that changed.
  entry: betahat check --quiet --allow-unproved
  language: python
  files: '(?i)\.(tex|md|rmd|qmd|ipynb)$'
  require_serial: true
