"""For a Python process that no job started, such as a prompt or Jupyter's kernel. See src/tasks/attached_python.h."""
