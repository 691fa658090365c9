"""Where steps run: in this process, or as Ray Data operators."""
