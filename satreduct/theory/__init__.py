"""The papers, read directly. Shares no code with `criteria`, so that each checks the other."""
