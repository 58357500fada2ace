"""What runs inside Rowcall's Python processes. Its only way out is the socket in `link`."""
