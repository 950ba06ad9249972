#pragma once

#include <concepts>
#include <type_traits>

#include "chalkgrad/autodiff/node.hpp"

// Arithmetic entry by entry. One operand is a Node; the other is a Node too, or a Tensor or number, which is a
// constant. Shapes broadcast as in NumPy, except that only one operand may stretch.
namespace chalkgrad {
namespace detail {

template <class T>
concept IsNode = std::same_as<std::remove_cvref_t<T>, Node>;

template <class T>
concept IsOperand = IsNode<T> || std::is_arithmetic_v<std::remove_cvref_t<T>> || xt::is_xexpression<T>::value;

// xtensor's own operators take anything that stands beside a Tensor. Only a template of the same form, but
// constrained, is preferred to them.
template <class A, class B>
concept NodeOperands = IsOperand<A> && IsOperand<B> && (IsNode<A> || IsNode<B>);

inline Node as_node(Node node) { return node; }
inline Node as_node(const Tensor& constant) { return Node{constant}; }

Node add(const Node& a, const Node& b);
Node subtract(const Node& a, const Node& b);
Node multiply(const Node& a, const Node& b);
Node divide(const Node& a, const Node& b);
Node larger(const Node& a, const Node& b);

}  // namespace detail

template <class A, class B>
    requires detail::NodeOperands<A, B>
Node operator+(A&& a, B&& b) {
    return detail::add(detail::as_node(a), detail::as_node(b));
}

template <class A, class B>
    requires detail::NodeOperands<A, B>
Node operator-(A&& a, B&& b) {
    return detail::subtract(detail::as_node(a), detail::as_node(b));
}

/// a ⊙ b, entry by entry; the matrix product is matmul.
template <class A, class B>
    requires detail::NodeOperands<A, B>
Node operator*(A&& a, B&& b) {
    return detail::multiply(detail::as_node(a), detail::as_node(b));
}

template <class A, class B>
    requires detail::NodeOperands<A, B>
Node operator/(A&& a, B&& b) {
    return detail::divide(detail::as_node(a), detail::as_node(b));
}

/// The larger of each pair of entries; at a tie each gets half of the gradient.
template <class A, class B>
    requires detail::NodeOperands<A, B>
Node maximum(A&& a, B&& b) {
    return detail::larger(detail::as_node(a), detail::as_node(b));
}

Node operator-(const Node& x);

/// The sum of one or more nodes of one shape, as a single node.
Node add_all(std::vector<Node> terms);

}  // namespace chalkgrad
