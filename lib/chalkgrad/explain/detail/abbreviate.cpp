#include "chalkgrad/explain/detail/abbreviate.hpp"

#include <unordered_map>

namespace chalkgrad::detail {
namespace {

// In symbols and ops.
constexpr std::size_t longest_repeated = 5;
constexpr std::size_t longest_part = 30;

class Abbreviator {
public:
    Abbreviator(Terms& terms, Names& names) : terms_(&terms), names_(&names) {}

    void count(const Term* term) {
        if (++uses_[term] > 1) return;
        for (const Term* input : term->inputs) count(input);
    }

    std::vector<Line> shorten(const std::vector<Line>& lines) {
        std::vector<Line> shorter;
        for (Line line : lines) {
            line.formula = shorten(line.formula, line.symbol, shorter).term;
            shorter.push_back(line);
        }
        return shorter;
    }

private:
    struct Short {
        const Term* term;
        std::size_t length;
    };

    // `symbol` is what the term is called already, if it is a whole line.
    Short shorten(const Term* term, const Term* symbol, std::vector<Line>& lines) {
        if (const auto done = done_.find(term); done != done_.end()) return done->second;
        Term copy = *term;
        std::size_t length = 1;
        for (const Term*& input : copy.inputs) {
            const Short part = shorten(input, nullptr, lines);
            input = part.term;
            length += part.length;
        }
        const Short whole{terms_->keep(std::move(copy)), length};
        if (length <= (uses_[term] > 1 ? longest_repeated : longest_part)) return done_[term] = whole;
        if (symbol != nullptr) {
            done_[term] = {symbol, 1};
            return whole;
        }
        lines.push_back({terms_->keep({Term::Kind::symbol, term->shape, names_->numbered("u")}), whole.term});
        return done_[term] = {lines.back().symbol, 1};
    }

    Terms* terms_;
    Names* names_;
    std::unordered_map<const Term*, std::size_t> uses_;
    std::unordered_map<const Term*, Short> done_;
};

}  // namespace

void abbreviate(Derivation& derivation, Names& names) {
    Abbreviator abbreviator(derivation.terms, names);
    for (const Line& line : derivation.forward) abbreviator.count(line.formula);
    for (const Line& line : derivation.backward) abbreviator.count(line.formula);
    derivation.forward = abbreviator.shorten(derivation.forward);
    derivation.backward = abbreviator.shorten(derivation.backward);
}

}  // namespace chalkgrad::detail
