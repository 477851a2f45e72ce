"""CodeMark: Java to variables to graphs to bits, and back."""
