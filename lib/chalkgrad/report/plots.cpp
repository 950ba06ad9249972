// The figures with axes: draw_curves and draw_boundary.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "chalkgrad/report/detail/plot.hpp"
#include "chalkgrad/report/figures.hpp"
#include "chalkgrad/tensor/measure.hpp"

namespace chalkgrad {
namespace {

using detail::Plot;
using detail::Point;

double x_at(const Series& series, std::size_t i) { return series.x.empty() ? static_cast<double>(i) : series.x[i]; }

bool is_shown(const Series& series, std::size_t i, const Axes& axes) {
    return detail::has_place(x_at(series, i), axes.log_x) && detail::has_place(series.y[i], axes.log_y);
}

Plot plot_around(const std::vector<Series>& curves, const Axes& axes) {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const Series& series : curves) {
        for (std::size_t i = 0; i < series.y.size(); ++i) {
            if (!is_shown(series, i, axes)) continue;
            xs.push_back(x_at(series, i));
            ys.push_back(series.y[i]);
        }
    }
    return {axes, {xs, axes.log_x}, {ys, axes.log_y}};
}

// The stretches of a series between its gaps.
std::vector<std::vector<Point>> stretches(const Series& series, const Plot& plot) {
    std::vector<std::vector<Point>> found;
    for (std::size_t i = 0; i < series.y.size(); ++i) {
        if (!is_shown(series, i, plot.axes)) continue;
        if (i == 0 || !is_shown(series, i - 1, plot.axes)) found.emplace_back();
        found.back().push_back(plot.place(x_at(series, i), series.y[i]));
    }
    return found;
}

// Points too close to tell apart are dropped, to keep the file small.
std::string line_through(const std::vector<Point>& points) {
    std::string data;
    Point last{HUGE_VAL, HUGE_VAL};
    for (const Point& p : points) {
        if (std::hypot(p.x - last.x, p.y - last.y) < 0.7 && &p != &points.back()) continue;
        data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : ' ', p.x, p.y);
        last = p;
    }
    return data;
}

Figure curves_over(std::string elements, const std::vector<Series>& curves, const Plot& plot) {
    std::vector<detail::LegendEntry> legend;
    std::size_t left_out = 0;
    for (std::size_t k = 0; k < curves.size(); ++k) {
        const Series& series = curves[k];
        legend.push_back({series.name, series.marks});
        left_out += series.y.size();
        for (const std::vector<Point>& points : stretches(series, plot)) {
            left_out -= points.size();
            if (series.marks != Marks::points) elements += detail::stroke(k, line_through(points));
            if (series.marks != Marks::line || points.size() == 1) elements += detail::markers(k, points);
        }
    }
    return plot.framed(elements, legend, left_out);
}

// The classifier is asked on a grid that reaches beyond the plot. Its outermost ring counts as no class's, so every
// outline closes, out of sight.
constexpr double spacing = 4;
constexpr std::size_t rings = 2;
constexpr std::size_t grid_columns = static_cast<std::size_t>(Plot::width / spacing) + 2 * rings + 1;
constexpr std::size_t grid_rows = static_cast<std::size_t>(Plot::height / spacing) + 2 * rings + 1;

Point grid_point(std::size_t i) {
    const std::size_t row = i / grid_columns;
    return {spacing * (static_cast<double>(i % grid_columns) - rings), spacing * (static_cast<double>(row) - rings)};
}

// By how much class k beats its best rival at grid point i.
double lead(const Tensor& outputs, std::size_t i, std::size_t k) {
    if (outputs.shape(1) == 1) return k == 1 ? outputs(i, 0) - 0.5 : 0.5 - outputs(i, 0);
    double rival = -HUGE_VAL;
    for (std::size_t j = 0; j < outputs.shape(1); ++j) {
        if (j != k) rival = std::max(rival, outputs(i, j));
    }
    return outputs(i, k) - rival;
}

// Marching squares. A crossing is a pair of neighbouring grid points, the first inside class k's region and the second
// outside. Going round each square, the outline joins a crossing that leaves the region to the next that enters it.
std::string outline(const Tensor& outputs, const Indices& chosen, std::size_t k) {
    using Crossing = std::pair<std::size_t, std::size_t>;
    const auto inside = [&](std::size_t i) {
        const bool in_outermost_ring =
            i < grid_columns || i + grid_columns >= chosen.size() || (i + 1) % grid_columns < 2;
        return !in_outermost_ring && chosen[i] == k;
    };
    std::map<Crossing, Crossing> next;
    for (std::size_t i = 0; i + grid_columns + 1 < chosen.size(); ++i) {
        const std::array square = {i, i + 1, i + 1 + grid_columns, i + grid_columns};
        const auto corner = [&](std::size_t c) { return square.at(c % 4); };
        for (std::size_t leave = 0; leave < 4; ++leave) {
            if (!inside(corner(leave)) || inside(corner(leave + 1))) continue;
            std::size_t enter = leave + 2;
            while (!inside(corner(enter))) ++enter;
            next[{corner(leave), corner(leave + 1)}] = {corner(enter), corner(enter - 1)};
        }
    }

    std::string data;
    while (!next.empty()) {
        std::vector<Point> loop;
        for (auto link = next.extract(next.begin()); link; link = next.extract(link.mapped())) {
            const auto [in, out] = link.key();
            const double fall = lead(outputs, in, k) - lead(outputs, out, k);
            const double t = fall > 0 ? std::min(1.0, lead(outputs, in, k) / fall) : 0.5;
            loop.push_back(
                {std::lerp(grid_point(in).x, grid_point(out).x, t), std::lerp(grid_point(in).y, grid_point(out).y, t)});
        }
        data += line_through(loop) + "z";
    }
    return data;
}

std::string regions(const Classifier& classifier, std::size_t classes, const Plot& plot) {
    Tensor points = Tensor::from_shape({grid_rows * grid_columns, 2});
    for (std::size_t i = 0; i < points.shape(0); ++i) {
        points(i, 0) = plot.x.value(grid_point(i).x / Plot::width);
        points(i, 1) = plot.y.value(1 - grid_point(i).y / Plot::height);
    }
    const Tensor outputs = classifier(points);
    if (outputs.dimension() != 2 || outputs.shape(0) != points.shape(0) ||
        (outputs.shape(1) != classes && (outputs.shape(1) != 1 || classes != 2))) {
        throw Error(fmt::format("draw_boundary: for {} points the classifier returned {}, but {} classes need {}×{}.",
                                points.shape(0), to_text(outputs.shape()), classes, points.shape(0),
                                classes == 2 ? 1 : classes));
    }
    if (!is_finite(outputs)) throw Error("draw_boundary: some of the classifier's outputs are NaN or infinite.");

    const Indices chosen = classes_of(outputs);
    std::string elements;
    for (std::size_t k = 0; k < classes; ++k) {
        elements += fmt::format(R"(<path fill="{}" fill-opacity=".2" stroke="currentColor" stroke-linejoin="round" )"
                                "d=\"{}\"/>\n",
                                detail::colour(k), outline(outputs, chosen, k));
    }
    return elements;
}

}  // namespace

Figure draw_curves(const std::vector<Series>& curves, const Axes& axes) {
    if (std::ranges::all_of(curves, [](const Series& series) { return series.y.empty(); })) {
        throw Error("draw_curves: there are no points to draw.");
    }
    for (const Series& series : curves) {
        if (series.x.empty() || series.x.size() == series.y.size()) continue;
        throw Error(fmt::format("draw_curves: the series \"{}\" has {} values of y, but {} of x.", series.name,
                                series.y.size(), series.x.size()));
    }
    return curves_over("", curves, plot_around(curves, axes));
}

Figure draw_boundary(const Dataset& data, const Classifier& classifier, const Axes& axes) {
    if (data.x.dimension() != 2 || data.y.dimension() != 2 || data.x.shape(1) != 2 || data.y.size() == 0 ||
        data.x.shape(0) != data.y.shape(0)) {
        throw Error(fmt::format("draw_boundary: x is {} and y is {}, but a plane needs x to be m×2 and y m×K.",
                                to_text(data.x.shape()), to_text(data.y.shape())));
    }
    std::vector<Series> classes(std::max<std::size_t>(2, data.y.shape(1)));
    for (std::size_t k = 0; k < classes.size(); ++k) {
        classes[k].name = k < data.classes.size() ? data.classes[k] : std::to_string(data.y.shape(1) == 1 ? k : k + 1);
        classes[k].marks = Marks::points;
    }
    const Indices truth = classes_of(data.y);
    for (std::size_t i = 0; i < truth.size(); ++i) {
        classes[truth[i]].x.push_back(data.x(i, 0));
        classes[truth[i]].y.push_back(data.x(i, 1));
    }
    Plot plot = plot_around(classes, axes);
    if (axes.x_label.empty()) plot.axes.x_label = "x₁";
    if (axes.y_label.empty()) plot.axes.y_label = "x₂";
    return curves_over(classifier ? regions(classifier, classes.size(), plot) : "", classes, plot);
}

}  // namespace chalkgrad
