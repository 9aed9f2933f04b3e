// Black-Scholes prices of calls and puts: logarithms, exponentials, roots and divisions from the math library.
FUNCTION float normal_cdf(float x) { return 0.5f * erfc(-0.70710678f * x); }

KERNEL options(OUT(float) calls, OUT(float) puts, IN(float) prices, IN(float) strikes, IN(float) years, float rate,
               float volatility) {
  int i = GLOBAL_X;
  float spread = volatility * sqrt(years[i]);
  float d = (log(prices[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float discounted = strikes[i] * exp(-rate * years[i]);
  float above = normal_cdf(d), exercised = normal_cdf(d - spread);
  calls[i] = prices[i] * above - discounted * exercised;
  puts[i] = discounted * (1.0f - exercised) - prices[i] * (1.0f - above);
}
