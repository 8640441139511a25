import pkgutil
import subprocess
import sys

import radnest.stats


def test_statsmodels_is_imported_only_when_it_is_used():
    modules = [module.name for module in pkgutil.iter_modules(radnest.stats.__path__, "radnest.stats.")]
    code = f"import sys, {', '.join(modules)}; sys.exit('statsmodels' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
