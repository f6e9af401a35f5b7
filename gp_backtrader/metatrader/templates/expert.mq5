// A Gaussian process expert, exported by gp-backtrader {{ version }} for {{ symbol }}, {{ timeframe }}.
// {{ tested | wordwrap(96, wrapstring="\r\n// ") }}

#include <Expert\Expert.mqh>
#include <Expert\Trailing\TrailingFixedPips.mqh>

input ulong Expert_MagicNumber = 37037; // marks this expert's trades
// Distances are in pips, and 0 is off.
{% for input in tunable %}
input {{ input.kind }} {{ input.name }} = {{ input.text }}; // {{ input.meaning }}
{% endfor %}
// What the expert was exported for. It will not start if these are changed.
{% for input in built_in %}
sinput string {{ input.name }} = "{{ input.text }}";
{% endfor %}

//--- The arithmetic, which is C++ as well as MQL5 ---

#define PAST {{ settings.past }}
#define STEPS {{ path | length }}
#define ATR_PERIOD {{ settings.atr_period }}
#define BARS {{ settings.past + settings.atr_period + 1 }}

// A forecast is a weighted sum of the last PAST changes, oldest first. Each row of these weights
// gives a step of the path that the vote reads, measured from the path's start.
const double PATH_WEIGHTS[STEPS * PAST] = {
{{ path | table }}
};

// Each holds the last BARS closed bars, oldest first.
struct Series { double at[BARS]; };
struct Prices { Series high; Series low; Series close; };

// One of the last PAST changes.
double Change(const Series &series, int place) {
  return series.at[BARS - PAST + place] - series.at[BARS - PAST + place - 1];
}

// The largest move that may be rounding error.
double Negligible(const Series &series) {
  double latest = fabs(series.at[BARS - 1]);
  return 1e-12 * (latest > 0 ? latest : 1.0);
}

double PathAt(const Series &close, int step) {
  double sum = 0;
  for (int i = 0; i < PAST; i++) sum += PATH_WEIGHTS[step * PAST + i] * Change(close, i);
  return sum;
}

// The excess sends halves away from zero, even if they are a hair off.
int WholePercent(double share) { return (int)round(share * 100.000001); }

{% if settings.vote == "probability" %}
// The rows of a lower triangle, which turns the changes into independent surprises.
const double WHITENER[PAST * (PAST + 1) / 2] = {
{{ whitener | table }}
};

// The deviation of the path's end, which grows with the size of those surprises.
double Deviation(const Series &close) {
  double squares = 0;
  for (int row = 0; row < PAST; row++) {
    double surprise = 0;
    for (int i = 0; i <= row; i++) surprise += WHITENER[row * (row + 1) / 2 + i] * Change(close, i);
    squares += surprise * surprise;
  }
  return {{ deviation }} * sqrt(squares / PAST);
}

// The error function, by its series. Beyond 3 it is 1 to the nearest percent.
double ErrorFunction(double x) {
  if (fabs(x) > 3) return x > 0 ? 1.0 : -1.0;
  double term = x, sum = x;
  for (int n = 1; n < 60; n++) {
    term *= 2 * x * x / (2 * n + 1);
    sum += term;
  }
  return sum * exp(-x * x) * 2 / sqrt(M_PI);
}

// The chance that the price ends higher, less the chance that it ends lower: -100 to 100.
int Vote(const Series &close) {
  double rise = PathAt(close, STEPS - 1);
  if (fabs(rise) <= Negligible(close)) return 0;
  return WholePercent(ErrorFunction(rise / Deviation(close) / sqrt(2.0)));
}
{% else %}
// The path's rise as a share of its range: -100 to 100.
int Vote(const Series &close) {
  double rise = 0, highest = 0, lowest = 0;
  for (int step = 0; step < STEPS; step++) {
    rise = PathAt(close, step);
    highest = fmax(highest, rise);
    lowest = fmin(lowest, rise);
  }
  return highest - lowest > Negligible(close) ? WholePercent(rise / (highest - lowest)) : 0;
}
{% endif %}

{% if settings.atr_rule == "always" %}
// With atr_rule=always, losses cut a lot whatever the ATR does.
bool AtrRises(const Prices &prices) { return true; }
{% else %}
// These turn the last PAST changes of the ATR into its forecast rise.
const double ATR_WEIGHTS[PAST] = {
{{ atr_rise | table }}
};

double Atr(const Prices &prices, int bar) {
  double sum = 0;
  for (int i = bar - ATR_PERIOD + 1; i <= bar; i++) {
    double before = prices.close.at[i - 1];
    sum += fmax(prices.high.at[i], before) - fmin(prices.low.at[i], before);
  }
  return sum / ATR_PERIOD;
}

bool AtrRises(const Prices &prices) {
  Series atr;
  for (int bar = 0; bar < BARS; bar++) atr.at[bar] = bar < ATR_PERIOD ? 0.0 : Atr(prices, bar);
  double rise = 0;
  for (int i = 0; i < PAST; i++) rise += ATR_WEIGHTS[i] * Change(atr, i);
  return rise > Negligible(atr);
}
{% endif %}

// A number that is whole but for rounding error stays whole.
double RoundedDown(double number) { return floor(number + 1e-9); }

// The base lot, in steps, whose margin is `percent` of the free margin.
double StepsByMargin(double percent, double free_margin, double lot_margin, double lot_step) {
  double hundredths = RoundedDown(percent * free_margin / lot_margin + 0.5);
  return RoundedDown(hundredths * 0.01 / lot_step);
}

// The base lot, in steps, that loses `risk` percent of the equity at its stop.
double StepsByRisk(double risk, double equity, double lot_loss, double lot_step) {
  return RoundedDown(0.01 * (1 + 1e-10) * risk * equity / (lot_loss * lot_step));
}

// What is left of the base lot: it loses a share for each loss if the ATR is forecast to rise.
double ShareKept(int losses, double decrease_factor, const Prices &prices) {
  return decrease_factor > 0 && AtrRises(prices) ? 1 - losses / decrease_factor : 1.0;
}

double LotWithin(double steps, double lot_step, double lot_min, double lot_max) {
  return fmin(fmax(RoundedDown(steps + 0.5) * lot_step, lot_min), lot_max);
}

//--- The expert, on MetaTrader's standard library ---

CExpert expert;
Prices closed_bars;
datetime decided_bar = 0;

class CSignalGP : public CExpertSignal {
public:
  virtual int LongCondition(void) override { return (int)fmax(Vote(closed_bars.close), 0); }
  virtual int ShortCondition(void) override { return (int)fmax(-Vote(closed_bars.close), 0); }
};

// The base class makes the loss cut, at its Percent.
class CMoneyGP : public CExpertMoney {
public:
  CMoneyGP(void) : m_skipped_bar(0) {}
  virtual double CheckOpenLong(double price, double sl) override {
    return EntryLot(ORDER_TYPE_BUY, price, sl, 0);
  }
  virtual double CheckOpenShort(double price, double sl) override {
    return EntryLot(ORDER_TYPE_SELL, price, sl, 0);
  }
  virtual double CheckReverse(CPositionInfo *position, double sl) override {
    double held = position.Volume();
    double lot = position.PositionType() == POSITION_TYPE_BUY
                     ? EntryLot(ORDER_TYPE_SELL, m_symbol.Bid(), sl, held)
                     : EntryLot(ORDER_TYPE_BUY, m_symbol.Ask(), sl, held);
    // The library would now close the position and ask for a lot again.
    if (lot == 0) m_skipped_bar = decided_bar;
    return lot > 0 ? NormalizeDouble(lot + held, 8) : 0.0;
  }

private:
  datetime m_skipped_bar;

  // 0 skips the entry. A reversal frees the margin of the lots that are `held`.
  double EntryLot(ENUM_ORDER_TYPE type, double price, double sl, double held) {
    double lot_margin = m_account.MarginCheck(m_symbol.Name(), type, 1, m_symbol.Bid());
    if (lot_margin <= 0 || lot_margin == EMPTY_VALUE || m_skipped_bar == decided_bar) return 0;
    double step = m_symbol.LotsStep(), steps = Money_GP_Lots / step;
    if (Money_GP_Lots == 0 && Money_GP_Risk > 0) {
      double lot_loss = -m_account.OrderProfitCheck(m_symbol.Name(), type, 1, price, sl);
      if (sl == 0 || lot_loss <= 0) return 0;
      steps = StepsByRisk(Money_GP_Risk, m_account.Equity(), lot_loss, step);
    } else if (Money_GP_Lots == 0)
      steps = StepsByMargin(Money_GP_Percent, m_account.FreeMargin(), lot_margin, step);
    steps *= ShareKept(Losses(), Money_GP_DecreaseFactor, closed_bars);
    double lot = LotWithin(steps, step, m_symbol.LotsMin(), m_symbol.LotsMax());
    return (lot - held) * lot_margin <= m_account.FreeMargin() ? NormalizeDouble(lot, 8) : 0.0;
  }

  // The latest run of losses or, with a window, the losers among that many last trades.
  int Losses(void) {
    int losses = 0, trades = 0;
    CDealInfo deal;
    HistorySelect(0, TimeCurrent() + 60); // A deal just made can be dated after the last tick.
    for (int i = HistoryDealsTotal() - 1; i >= 0; i--) {
      if (!deal.SelectByIndex(i) || deal.Entry() == DEAL_ENTRY_IN) continue;
      if (deal.Symbol() != m_symbol.Name() || deal.Magic() != (long)m_magic) continue;
      if (deal.Profit() < 0) losses++;
      trades++;
      if (Money_GP_LossWindow > 0 ? trades == Money_GP_LossWindow : deal.Profit() > 0) break;
    }
    return losses;
  }
};

bool InputsFitTheWeights(void) {
{% for input in built_in %}
  if ({{ input.name }} != "{{ input.text }}") return false;
{% endfor %}
  return true;
}

// The library takes a pip to be 10 points on a quote of 3 or 5 digits, and else 1.
bool DistancesFitTheSymbol(void) {
  double pip = _Point * (_Digits == 3 || _Digits == 5 ? 10 : 1);
  bool has_distances = Signal_PriceLevel != 0 || Signal_StopLevel != 0 || Signal_TakeLevel != 0 ||
                       Trailing_FixedPips_StopLevel != 0;
  return !has_distances || fabs(pip / {{ pip }} - 1) < 1e-6;
}

// The expert owns each part that it is given, and deletes it.
bool Assemble(void) {
  if (!expert.Init(_Symbol, _Period, true, Expert_MagicNumber)) return false;

  CSignalGP *signal = new CSignalGP;
  if (!expert.InitSignal(signal)) return false;
  signal.ThresholdOpen(Signal_ThresholdOpen);
  signal.ThresholdClose(Signal_ThresholdClose);
  signal.PriceLevel(Signal_PriceLevel);
  signal.StopLevel(Signal_StopLevel);
  signal.TakeLevel(Signal_TakeLevel);
  signal.Expiration(Signal_Expiration);

  CTrailingFixedPips *trailing = new CTrailingFixedPips;
  if (!expert.InitTrailing(trailing)) return false;
  trailing.StopLevel(Trailing_FixedPips_StopLevel);
  trailing.ProfitLevel(0);

  CMoneyGP *money = new CMoneyGP;
  if (!expert.InitMoney(money)) return false;
  money.Percent(Money_GP_LossCut);

  return expert.ValidationSettings() && expert.InitIndicators();
}

int Refuse(string why) {
  Print(why);
  return INIT_FAILED;
}

int OnInit(void) {
  if (!InputsFitTheWeights())
    return Refuse("The GP_ inputs are built in: reset them, or export again.");
  if (PeriodSeconds(_Period) != {{ seconds }})
    return Refuse("These settings were tested on {{ timeframe }} bars: use that time frame.");
  if (!DistancesFitTheSymbol())
    return Refuse("This symbol's pip is not {{ pip }}: export again with --pip.");
  return Assemble() ? (int)INIT_SUCCEEDED : Refuse("The standard library refused the inputs.");
}

void OnDeinit(const int reason) { expert.Deinit(); }

// Bar 0 is still forming, so the copy begins at bar 1.
bool ReadClosedBars(void) {
  return CopyHigh(_Symbol, _Period, 1, BARS, closed_bars.high.at) == BARS &&
         CopyLow(_Symbol, _Period, 1, BARS, closed_bars.low.at) == BARS &&
         CopyClose(_Symbol, _Period, 1, BARS, closed_bars.close.at) == BARS;
}

// One decision a bar, at the first tick that the expert sees of it.
void OnTick(void) {
  datetime bar = iTime(_Symbol, _Period, 0);
  if (bar == 0 || bar == decided_bar || !ReadClosedBars()) return;
  decided_bar = bar;
  expert.OnTick();
}
