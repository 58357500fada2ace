volumes:
  workspace.raw.landing: landing
