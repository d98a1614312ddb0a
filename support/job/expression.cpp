#include "support/job/expression.h"

#include <fmt/format.h>
#include <muParser.h>

#include <cmath>
#include <regex>

#include "support/system/usage_error.h"

namespace clgauge::drive {

namespace {

// Returns a hint to add to the error for a rejected expression, or "".
const char* AdviceOnExpression(const std::string& flag, const std::string& text) {
  if (std::regex_search(text, std::regex(R"(\b(and|or|not)\b|[^&|][&|][^&|])"))) {
    return "; conditions take &&, || and !";
  }
  const bool has_cross = flag.ends_with("size") && text.find(',') == std::string::npos &&
                         std::regex_search(text, std::regex(R"([\w)] ?x ?[\w(])"));
  return has_cross ? "; between expressions, write a comma for the x, as in M,N" : "";
}

}  // namespace

struct Expression::State {
  std::string flag;
  std::string text;
  std::set<std::string> names;
  Variables slots;  // The parser holds pointers to these values.
  mu::Parser parser;

  [[noreturn]] void Refuse(const std::string& why) const {
    throw UsageError(fmt::format("{} '{}': {}{}", flag, text, why, AdviceOnExpression(flag, text)));
  }
};

Expression::Expression(const std::string& flag, const std::string& text)
    : state_(std::make_shared<State>()) {
  State& state = *state_;
  state.flag = flag;
  state.text = text;
  // muParser would read a single = as an assignment, and not as a comparison.
  if (std::regex_search(text, std::regex("(^|[^<>=!])=($|[^=])"))) state.Refuse("compare with ==");
  try {
    mu::Parser& parser = state.parser;
    parser.DefineOprt(
        "%", +[](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
    parser.DefineInfixOprt(
        "!", +[](double a) { return a == 0 ? 1.0 : 0.0; });
    parser.DefineFun(
        "ceil", +[](double a) { return std::ceil(a); });
    parser.DefineFun(
        "floor", +[](double a) { return std::floor(a); });
    parser.DefineFun(
        "roundup", +[](double a, double step) { return std::ceil(a / step) * step; });
    parser.SetExpr(text);
    for (const auto& [name, unset] : parser.GetUsedVar()) state.names.insert(name);
    for (const std::string& name : state.names) parser.DefineVar(name, &state.slots[name]);
    parser.Eval();
  } catch (const mu::Parser::exception_type& error) {
    const std::string& why = error.GetMsg();
    state.Refuse(why.substr(0, why.find_last_not_of('.') + 1));
  }
}

const std::string& Expression::flag() const { return state_->flag; }
const std::string& Expression::text() const { return state_->text; }
const std::set<std::string>& Expression::names() const { return state_->names; }

std::vector<double> Expression::Values(const Variables& variables) const {
  for (auto& [name, slot] : state_->slots) {
    const auto given = variables.find(name);
    if (given == variables.end()) {
      state_->Refuse(
          name + " has no numeric value; give it one with --tune, --sweep, --arg or a -D option");
    }
    slot = given->second;
  }
  int count = 0;
  const double* values = state_->parser.Eval(count);
  return {values, values + count};
}

double Expression::Value(const Variables& variables) const {
  const std::vector<double> values = Values(variables);
  if (values.size() != 1) state_->Refuse("give one expression, with && between conditions");
  return values.front();
}

}  // namespace clgauge::drive
