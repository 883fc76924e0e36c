version: 1
models:
  - path: THREAT_MODEL.md
    history: .tmbot/history
    evals: .tmbot/evals
rules:
  DRIFT.link-gone: error
  G4.length: off
fail-on: warning
history:
  packages: ["PyPI:made-up-notes"]
  advisories: [MADE-UP-1]
  cry-wolf-threshold: 0.75
