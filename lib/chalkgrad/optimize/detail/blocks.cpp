#include "chalkgrad/optimize/detail/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "chalkgrad/tensor/detail/entrywise.hpp"
#include "chalkgrad/tensor/detail/parallel.hpp"
#include "chalkgrad/tensor/measure.hpp"
#include "chalkgrad/tensor/random.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad::detail {
namespace {

// Consecutive blocks form a group, which one thread adds up in order; the groups are then added in order too. The plan
// depends on sizes alone, never on the number of threads, and so does every rounding.
struct Plan {
    Plan(std::size_t rows, const std::vector<Shape>& shapes) : rows(rows) {
        if (rows == 0) throw Error("There are no examples, and the cost is an average over examples.");
        for (const Shape& shape : shapes) parameters += entry_count(shape);
        // Each block writes a whole gradient, so more parameters need more rows to make that worth while.
        const std::size_t block_rows = std::clamp<std::size_t>(parameters / 1024, 64, 512);
        blocks = (rows + block_rows - 1) / block_rows;
        if (blocks == 1 && rows > 1 && rows * parameters > worth_two_threads) blocks = 2;
        // Each group holds a gradient until the end, so there are few of them.
        const std::size_t affordable = std::max<std::size_t>(2, gradient_entries_held / (parameters + 1));
        groups = std::min({blocks, std::clamp<std::size_t>(blocks / 8, 8, 64), affordable});
    }

    [[nodiscard]] std::size_t first_row(std::size_t block) const { return block * rows / blocks; }
    [[nodiscard]] std::size_t first_block(std::size_t group) const { return group * blocks / groups; }

    static constexpr std::size_t worth_two_threads = 1'000'000;
    static constexpr std::size_t gradient_entries_held = 16'000'000;
    std::size_t rows;
    std::size_t parameters = 0;
    std::size_t blocks;
    std::size_t groups;
};

void require_same_rows(const Tensor& x, const Tensor& y) {
    if (x.dimension() > 0 && y.dimension() > 0 && x.shape(0) == y.shape(0)) return;
    throw Error(fmt::format("X is {}, but Y is {}. Each needs one row for each example.", to_text(x.shape()),
                            to_text(y.shape())));
}

std::uint64_t seed_of_block(std::uint64_t seed, std::size_t block) {
    return Random(Random(seed).bits() + block).bits();
}

Evaluation add_in_order(std::vector<Evaluation>& parts, std::size_t threads) {
    Tensor costs = Tensor::from_shape({parts.size()});
    std::ranges::transform(parts, costs.data(), &Evaluation::cost);
    Tensor& sum = parts[0].gradient;
    in_parallel_ranges(sum.size(), threads, [&](std::size_t begin, std::size_t end) {
        for (std::size_t part = 1; part < parts.size(); ++part) {
            const double* more = parts[part].gradient.data();
            std::transform(sum.data() + begin, sum.data() + end, more + begin, sum.data() + begin, std::plus{});
        }
    });
    return {total(costs), std::move(sum)};
}

Evaluation evaluate(const Method& method, const Plan& plan, const Tensor& parameters,
                    const std::function<Block(std::size_t)>& block) {
    const Work work = method.prepare(parameters, static_cast<double>(plan.rows));
    const std::vector<Shape> none;
    std::vector<Evaluation> parts(plan.groups + (work.penalty ? 1 : 0));
    in_parallel(parts.size(), plan.blocks > 1 ? method.threads : 1, [&](std::size_t group) {
        Tally tally(method.has_gradient ? method.shapes : none);
        if (group == plan.groups) {
            work.penalty(tally);
        } else {
            for (auto i = plan.first_block(group); i < plan.first_block(group + 1); ++i) work.block(block(i), tally);
        }
        parts[group] = std::move(tally).finish();
    });
    return add_in_order(parts, method.threads);
}

}  // namespace

Tally::Tally(const std::vector<Shape>& shapes) : starts_{0}, begun_(shapes.size()) {
    for (const Shape& shape : shapes) starts_.push_back(starts_.back() + entry_count(shape));
    unrolled_ = Tensor::from_shape({starts_.back()});
}

void Tally::add(std::size_t parameter, const Tensor& gradient, double factor) {
    if (as_shaped_.empty()) as_shaped_.resize(begun_.size(), Tensor::from_shape({0}));
    Tensor& sum = as_shaped_[parameter];
    if (sum.size() == 0) {
        sum = scaled(gradient, factor);
    } else {
        add_to(sum, gradient, factor);
    }
}

void Tally::add_transposed(std::size_t parameter, const Tensor& gradient) {
    double* sum = unrolled_.data() + starts_[parameter];
    if (begun_[parameter]) {
        std::transform(sum, sum + gradient.size(), gradient.data(), sum, std::plus{});
    } else {
        std::copy_n(gradient.data(), gradient.size(), sum);
    }
    begun_[parameter] = true;
}

Evaluation Tally::finish() && {
    for (std::size_t i = 0; i < begun_.size(); ++i) {
        if (!as_shaped_.empty() && as_shaped_[i].size() > 0) add_transposed(i, reverse_axes(as_shaped_[i]));
        if (!begun_[i]) std::fill(unrolled_.data() + starts_[i], unrolled_.data() + starts_[i + 1], 0);
    }
    return {cost_, std::move(unrolled_)};
}

Objective over_all_rows(Method method, const Tensor& x, const Tensor& y) {
    require_same_rows(x, y);
    const Plan plan(x.shape(0), method.shapes);
    std::vector<Block> blocks;
    for (std::size_t i = 0; i < plan.blocks; ++i) {
        const std::size_t begin = plan.first_row(i);
        const std::size_t end = plan.first_row(i + 1);
        blocks.push_back({Node{slice(x, 0, begin, end), "X"}, Node{slice(y, 0, begin, end), "Y"}, seed_of_block(0, i)});
    }
    return [method = std::move(method), plan, blocks = std::move(blocks)](const Tensor& parameters) {
        return evaluate(method, plan, parameters, [&](std::size_t i) { return blocks[i]; });
    };
}

BatchObjective over_chosen_rows(Method method, Tensor x, Tensor y) {
    require_same_rows(x, y);
    // As Nodes, so that copies of the objective share the data.
    const Block all{Node{std::move(x)}, Node{std::move(y)}};
    return [method = std::move(method), all](const Tensor& parameters, const Indices& rows, std::uint64_t seed) {
        const Plan plan(rows.size(), method.shapes);
        return evaluate(method, plan, parameters, [&](std::size_t i) {
            const Indices chosen(rows.data() + plan.first_row(i), rows.data() + plan.first_row(i + 1));
            return Block{Node{gather(all.x.value(), chosen), "X"}, Node{gather(all.y.value(), chosen), "Y"},
                         seed_of_block(seed, i)};
        });
    };
}

}  // namespace chalkgrad::detail
