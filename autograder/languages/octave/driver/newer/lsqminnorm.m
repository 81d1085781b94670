function solution = lsqminnorm(A, B, varargin)
  solution = pinv(A, varargin{:}) * B;
end
