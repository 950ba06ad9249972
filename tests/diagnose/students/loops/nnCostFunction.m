function [J grad] = nnCostFunction(params, n, h, K, ...
                                   X, y, lambda)
% One example at a time, with columns for activations, and with its helper in a file of its own.

T1 = reshape(params(1:h*(n+1)), h, n+1);
T2 = reshape(params(1+h*(n+1):end), K, h+1);
m = size(X, 1)
J = 0;
D1 = zeros(size(T1)); D2 = zeros(size(T2));
for t = 1:m
    a1 = [1; X(t,:)'];
    a2 = [1; squash(T1*a1)];
    a3 = squash(T2*a2)
    yt = zeros(K, 1);
    yt(y(t)) = 1;
    J = J - (yt'*log(a3) + (1-yt)'*log(1-a3))/m;
    d3 = a3 - yt;
    d2 = (T2(:,2:end)'*d3) .* a2(2:end) .* (1-a2(2:end));
    D1 = D1 + d2*a1';
    D2 = D2 + d3*a2';
end
T1(:,1) = 0; T2(:,1) = 0;
J = J + lambda/(2*m)*(sum(T1(:).^2) + sum(T2(:).^2));
grad = [D1(:) + lambda*T1(:); D2(:) + lambda*T2(:)]/m;
