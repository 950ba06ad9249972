import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def nnCostFunction(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_=0.0):
    split = hidden_layer_size * (input_layer_size + 1)
    Theta1 = nn_params[:split].reshape(hidden_layer_size, input_layer_size + 1).copy()
    Theta2 = nn_params[split:].reshape(num_labels, hidden_layer_size + 1).copy()
    m = X.shape[0]
    Y = np.eye(num_labels)[y]

    a1 = np.c_[np.ones(m), X]
    a2 = np.c_[np.ones(m), sigmoid(a1 @ Theta1.T)]
    a3 = sigmoid(a2 @ Theta2.T)
    J = -np.sum(Y * np.log(a3) + (1 - Y) * np.log(1 - a3)) / m

    delta3 = a3 - Y
    delta2 = (delta3 @ Theta2 * a2 * (1 - a2))[:, 1:]
    Theta1[:, 0] = 0
    Theta2[:, 0] = 0
    J += lambda_ / (2 * m) * (np.sum(Theta1**2) + np.sum(Theta2**2))
    grad1 = (delta2.T @ a1 + lambda_ * Theta1) / m
    grad2 = (delta3.T @ a2 + lambda_ * Theta2) / m
    return J, np.concatenate([grad1.ravel(), grad2.ravel()])
