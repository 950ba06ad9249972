#pragma once

#include "chalkgrad/check/check_gradient.hpp"

namespace chalkgrad {

struct OpCheckOptions {
    std::size_t order = 2;  ///< up to which derivative; the second shows that the rule is made of Node operations
    std::uint64_t seed = 1;
};

/// Checks the derivatives of an Op, or of any function of Nodes, at the given inputs against finite differences. The
/// gradient that arrives at the output is random, since ones would hide a rule that ignores it.
GradientCheck check_op(const std::function<Node(const Inputs&)>& op, const std::vector<Tensor>& inputs,
                       const OpCheckOptions& options = {});

}  // namespace chalkgrad
