"""The steps of the thinking graph, and the rules behind them. See docs/thinking.md."""
