"""The reference checks itself: every closed form against a route that starts from the densities."""

from conjref.verify.comparison import Check
from conjref.verify.confirm import confirm
from conjref.verify.plugins import require_verified
from conjref.verify.run import Verification, verify

__all__ = ["Check", "Verification", "confirm", "require_verified", "verify"]
