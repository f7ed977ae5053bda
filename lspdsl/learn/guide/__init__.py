"""The LSP-AL network. From a task's examples, it tells which library tasks the body may call."""
