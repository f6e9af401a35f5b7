// Runs the whole expert on the closes that it reads, with two ticks in each next bar.
#include "stand_ins.h"

#include "exported.h"

int main() {
  if (OnInit() != INIT_SUCCEEDED) return 1;
  for (double close; scanf("%lf", &close) == 1;) closes.push_back(close), OnTick(), OnTick();
  OnDeinit(0);
}
