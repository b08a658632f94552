"""The output of `evaluate --report`: one self-contained HTML page with embedded charts."""
