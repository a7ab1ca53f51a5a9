- id: typed-nn
  name: typed-nn
  description: Check the tensor shapes of PyTorch code without running it
  entry: typed-nn check
  # The project's own environment, because calls are followed into the packages installed there.
  language: system
  # An edit to one file or config can break another, so the whole project is checked. The cache keeps that quick.
  pass_filenames: false
  files: \.(pyi?|ipynb|toml|json|ya?ml|ini|cfg)$
