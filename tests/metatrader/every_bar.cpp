// Prints the exported arithmetic's answers at each bar. It reads rows of high, low and close, each
// with the equity, a lot's margin, a lot's loss at its stop, and the losses so far.
#include <math.h>
#include <stdio.h>

#include "exported.h"

static void push(Series &series, double value) {
  for (int i = 1; i < BARS; i++) series.at[i - 1] = series.at[i];
  series.at[BARS - 1] = value;
}

int main() {
  Prices prices = {};
  double high, low, close, equity, margin, loss;
  int losses, bars = 0;
  while (scanf("%lf %lf %lf %lf %lf %lf %d", &high, &low, &close, &equity, &margin, &loss, &losses) == 7) {
    push(prices.high, high), push(prices.low, low), push(prices.close, close);
    if (++bars < BARS) continue;
    double kept = ShareKept(losses, 3, prices);
    printf("%d %.8f %.8f\n", Vote(prices.close),
           LotWithin(StepsByMargin(10, equity, margin, 0.01) * kept, 0.01, 0.01, 100),
           LotWithin(StepsByRisk(2, equity, loss, 0.01) * kept, 0.01, 0.01, 100));
  }
}
