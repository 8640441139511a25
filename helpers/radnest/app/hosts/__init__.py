"""What differs between the places where the app runs: Colab, Jupyter, and a browser tab of its own."""
