"""The one place for the project's public address. After changing it, run ``make notebooks``."""

REPOSITORY = ""
"""Such as ``https://github.com/OWNER/radnest``. While empty, Colab asks for the repository's ZIP."""
