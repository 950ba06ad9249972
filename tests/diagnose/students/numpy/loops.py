import numpy as np

g = np.vectorize(lambda z: 1 / (1 + np.exp(-z)))


def unpack(p, n, h, k):
    return np.matrix(p[: h * (n + 1)].reshape(h, -1, order="F")), np.matrix(p[h * (n + 1) :].reshape(k, -1, order="F"))


def examples(T1, T2, X, y):
    for i in range(len(X)):
        a1 = np.matrix(np.append(1, X[i])).T
        a2 = np.vstack([[[1]], g(T1 * a1)])
        target = np.zeros((len(T2), 1))
        target[y[i, 0] - 1] = 1
        yield a1, a2, g(T2 * a2), target


def nn_cost_function(p, n, h, k, X, y, reg):
    T1, T2 = unpack(p, n, h, k)
    J = sum(-t.T * np.log(a3) - (1 - t).T * np.log(1 - a3) for _, _, a3, t in examples(T1, T2, X, y))
    return (J + reg / 2 * (np.square(T1[:, 1:]).sum() + np.square(T2[:, 1:]).sum())) / len(X)


def nn_gradient(p, n, h, k, X, y, reg):
    T1, T2 = unpack(p, n, h, k)
    D1, D2 = np.zeros(T1.shape), np.zeros(T2.shape)
    for a1, a2, a3, target in examples(T1, T2, X, y):
        d3 = a3 - target
        d2 = np.multiply(T2.T * d3, np.multiply(a2, 1 - a2))[1:]
        D1 += d2 * a1.T
        D2 += d3 * a2.T
    D1[:, 1:] += reg * T1[:, 1:]
    D2[:, 1:] += reg * T2[:, 1:]
    return np.append(D1.ravel("F"), D2.ravel("F")).reshape(-1, 1) / len(X)
