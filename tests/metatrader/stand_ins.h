// Stand-ins for what the expert uses of MQL5 and its standard library, with their signatures.
// They make a netting account in pounds, which trades GBPJPY at market, at closes and for free.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include <string>
#include <vector>

#define input const
#define sinput const
#define EMPTY_VALUE DBL_MAX
using std::string;
typedef unsigned long ulong;
typedef long datetime;
enum ENUM_TIMEFRAMES { PERIOD_D1 };
enum ENUM_ORDER_TYPE { ORDER_TYPE_BUY, ORDER_TYPE_SELL };
enum ENUM_POSITION_TYPE { POSITION_TYPE_BUY, POSITION_TYPE_SELL };
enum ENUM_DEAL_ENTRY { DEAL_ENTRY_IN, DEAL_ENTRY_OUT };
enum ENUM_INIT_RETCODE { INIT_SUCCEEDED, INIT_FAILED };

struct Deal { ENUM_DEAL_ENTRY entry; double profit; string symbol; ulong magic; };
const double CONTRACT = 100000, LOT_MARGIN = CONTRACT / 30, PIP = 0.01;
std::vector<double> closes;  // Of the bars that have closed.
std::vector<Deal> deals;
double balance = 10000, held_lots = 0, entered_at = 0, stop_at = 0, target_at = 0;
double profit_of(double lots, double from, double to) { return lots * CONTRACT * (to - from) / closes.back(); }
double floating() { return profit_of(held_lots, entered_at, closes.back()); }

const string _Symbol = "GBPJPY";
const ENUM_TIMEFRAMES _Period = PERIOD_D1;
int PeriodSeconds(ENUM_TIMEFRAMES) { return 86400; }
const double _Point = 0.001;
const int _Digits = 3;
void Print(string text) { fprintf(stderr, "%s\n", text.c_str()); }
double NormalizeDouble(double value, int digits) { return round(value * pow(10, digits)) / pow(10, digits); }
datetime TimeCurrent() { return closes.size(); }
datetime iTime(const string, ENUM_TIMEFRAMES, int shift) { return closes.size() - shift; }
bool HistorySelect(datetime, datetime) { return true; }
int HistoryDealsTotal() { return deals.size(); }
int CopyClose(string, ENUM_TIMEFRAMES, int start, int count, double into[]) {
  int first = (int)closes.size() + 1 - start - count;
  for (int i = 0; first >= 0 && i < count; i++) into[i] = closes.at(first + i);  // Bar 0 throws.
  return first >= 0 ? count : -1;
}
const auto CopyHigh = CopyClose, CopyLow = CopyClose;

struct CSymbolInfo {
  string Name() const { return _Symbol; }
  double Bid() const { return closes.back(); }
  double Ask() const { return closes.back(); }
  double LotsMin() const { return 0.01; }
  double LotsMax() const { return 100; }
  double LotsStep() const { return 0.01; }
};

struct CAccountInfo {
  double Equity() const { return balance + floating(); }
  double FreeMargin() const { return Equity() - fabs(held_lots) * LOT_MARGIN; }
  double MarginCheck(const string, const ENUM_ORDER_TYPE, const double lots, const double) const {
    return lots * LOT_MARGIN;
  }
  double OrderProfitCheck(const string, const ENUM_ORDER_TYPE type, const double lots,
                          const double from, const double to) const {
    return profit_of(type == ORDER_TYPE_BUY ? lots : -lots, from, to);
  }
};

struct CPositionInfo {
  double Volume() const { return fabs(held_lots); }
  ENUM_POSITION_TYPE PositionType() const { return held_lots > 0 ? POSITION_TYPE_BUY : POSITION_TYPE_SELL; }
};

class CDealInfo {
  Deal deal;

public:
  bool SelectByIndex(const int index) { return deal = deals.at(index), true; }
  ENUM_DEAL_ENTRY Entry() const { return deal.entry; }
  double Profit() const { return deal.profit; }
  string Symbol() const { return deal.symbol; }
  long Magic() const { return deal.magic; }
};

class CExpertBase {
  friend class CExpert;

protected:
  ulong m_magic;
  CSymbolInfo m_symbol;
  CAccountInfo m_account;
};

class CExpertSignal : public CExpertBase {
  friend class CExpert;
  int opens, shuts, expiry;
  double offset, stop, target;

public:
  void ThresholdOpen(int value) { opens = value; }
  void ThresholdClose(int value) { shuts = value; }
  void PriceLevel(double value) { offset = value; }
  void StopLevel(double value) { stop = value; }
  void TakeLevel(double value) { target = value; }
  void Expiration(int value) { expiry = value; }
  virtual int LongCondition() { return 0; }
  virtual int ShortCondition() { return 0; }
};

class CTrailingFixedPips : public CExpertBase {
  friend class CExpert;
  int stop = 30, target = 50;

public:
  void StopLevel(int value) { stop = value; }
  void ProfitLevel(int value) { target = value; }
};

class CExpertMoney : public CExpertBase {
  friend class CExpert;
  double loss_cut = 10;

public:
  void Percent(double value) { loss_cut = value; }
  virtual double CheckOpenLong(double price, double sl) { return 0; }
  virtual double CheckOpenShort(double price, double sl) { return 0; }
  virtual double CheckReverse(CPositionInfo *position, double sl) { return 0; }
};

// It tries a reversal, then a close, and then an entry, as the library does. It prints each entry.
class CExpert : public CExpertBase {
  CExpertSignal *signal;
  CTrailingFixedPips *trailing;
  CExpertMoney *money;

  double level(int direction, double pips) {
    return pips ? floor((closes.back() + direction * pips * PIP) * 1000 + 0.500001) / 1000 : 0;
  }
  void close() {
    deals.push_back({DEAL_ENTRY_OUT, floating(), _Symbol, m_magic});
    deals.push_back({DEAL_ENTRY_OUT, -1, "EURUSD", m_magic});  // Losses that are not the expert's.
    deals.push_back({DEAL_ENTRY_OUT, -1, _Symbol, 0});
    balance += floating(), held_lots = 0;
  }
  void open(int side, double lots) {
    deals.push_back({DEAL_ENTRY_IN, 0, _Symbol, m_magic});
    held_lots = side * lots, entered_at = closes.back();
    stop_at = level(-side, signal->stop), target_at = level(side, signal->target);
    printf("%zu %.8f\n", closes.size() - 1, held_lots);
  }

public:
  bool Init(string, ENUM_TIMEFRAMES, bool, ulong magic = 0) { return m_magic = magic, true; }
  bool InitSignal(CExpertSignal *part) { return signal = part, true; }
  bool InitTrailing(CTrailingFixedPips *part) { return trailing = part, true; }
  bool InitMoney(CExpertMoney *part) { return part->m_magic = m_magic, money = part, true; }
  bool InitIndicators() { return true; }
  bool ValidationSettings() {
    fprintf(stderr, "%g %d %d %d\n", signal->offset, signal->expiry, trailing->stop, trailing->target);
    return true;
  }
  void Deinit() {}
  void OnTick() {
    double price = closes.back();
    bool stopped = stop_at && held_lots * (price - stop_at) <= 0;
    if (held_lots && (stopped || (target_at && held_lots * (price - target_at) >= 0))) close();
    int vote = signal->LongCondition() - signal->ShortCondition(), side = vote > 0 ? 1 : -1;
    bool enters = side * vote >= signal->opens;
    double sl = level(-side, signal->stop);
    if (held_lots) {
      CPositionInfo position;
      bool opposed = held_lots * vote < 0 && side * vote >= signal->shuts;
      bool cut = money->loss_cut && -floating() > balance * money->loss_cut / 100;
      double both = opposed && enters ? money->CheckReverse(&position, sl) : 0, old = position.Volume();
      if (!opposed && !cut) return;
      close();
      if (both) return open(side, both - old);
    }
    if (!enters) return;
    double lots = side > 0 ? money->CheckOpenLong(price, sl) : money->CheckOpenShort(price, sl);
    if (lots) open(side, lots);
  }
};
