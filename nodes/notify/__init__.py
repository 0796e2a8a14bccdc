"""The steps of the notify graph, and the rules behind them."""
