"""Every number of the monitoring that was chosen by trial, with its reason.

``python benchmarks/runs_to_failure.py`` set them, on its real and its simulated runs. A rise is
the logarithm of a factor, so 0.7 is a doubling.
"""

# The least rise that counts, however steady the baseline was.

# Of the whole spectrum, or of an RMS. Load alone may double these.
LEVEL = 0.8
# Of one band over the others. Running in shifts them by less.
SHAPE = 0.6
KURTOSIS = 0.5
# Of the modulation at a part's order: in one snapshot, and on average over many.
COMB = 0.45
SLOW_COMB = 0.35
# Kurtosis and modulation have a floor and a long upper tail, so they get this much more room.
SKEW = 1.5

# Speed

# What every limit gains for each unit of log speed beyond the speeds of the baseline.
EXTRAPOLATION = 1.5

# Levels

# The share of healthy snapshots that may pass a limit.
SNAPSHOT_FALSE_ALARMS = 0.005
# An alert takes three snapshots in a row over the limit, or two over this index.
PLAIN_INDEX = 1.5
# The weight of a new snapshot in the running means.
MEMORY = 0.15
# The fall in RMS from which a sensor is dead, or its machine stopped.
SILENCE = 1.6
# An alarm ends after this many snapshots in a row under this index.
CALM_SNAPSHOTS = 15
CALM_INDEX = 0.8
# Wear first lifts a resonance. At the end the whole spectrum leaps: to this rise, and by this
# much over the median of some recent snapshots.
DANGER_RISE = 0.8
DANGER_LEAP = 0.5
RECENT_SNAPSHOTS = 15
# The rise in RMS that is a danger however slowly it came.
DANGER_RMS = 1.75

# Naming the part

# The evidence that it needs, and how many times the next part's.
NAMING = 0.35
LEAD = 1.5
