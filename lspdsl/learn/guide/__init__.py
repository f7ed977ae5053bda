"""The LSP-AL network. It rates a sketch of a body, and the choices that are left in it."""
