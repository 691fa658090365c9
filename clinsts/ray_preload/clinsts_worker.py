"""What each worker of a local Ray imports first.

It stands outside the package, which a worker must import from where its driver says.
"""

import gc
import os

# Workers find their credentials in the real home. A runtime environment could set it too, but
# would have each worker start Python twice.
os.environ["HOME"] = os.environ["CLINSTS_HOME"]
# At the default of 700, the collector takes a quarter of the time of the imports that follow.
gc.set_threshold(50_000)
