"""The user's files and notebooks, as the command and the language server both see them."""
