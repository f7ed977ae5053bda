seed: 1
modules:
  echo: {controller: transformer}
