function token = autograder_stand_in(first_token, varargin)
  % Takes the place of a helper that failed its own exercise. It logs the same summary of its
  % arguments as the stand-in for Python does, since one key serves both languages.
  global autograder_log
  summary = 1;
  for i = 1:numel(varargin)
    if isnumeric(varargin{i}) && numel(varargin{i}) > 1
      values = real(double(varargin{i}.'(:)));
      weights = 2 + sin(0:numel(values) - 1);
      summary *= 0.001 + weights * (abs(values) + values / 2) / numel(values);
    end
  end
  token = first_token - numel(autograder_log);
  autograder_log(end + 1) = summary;
end
