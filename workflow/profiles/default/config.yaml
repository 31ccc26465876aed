# Speed and quiet only: results do not depend on this profile.
scheduler: greedy
keep-going: true
rerun-incomplete: true
quiet: [host, reason]
