function [scaled, centre, scale] = normalize(values, varargin)
  % Only the default, z-scores. For any other method the student is held.
  options = varargin(~cellfun(@(each) isequal(each, "zscore"), varargin));
  if numel(options) > 1 || ~all(cellfun(@isnumeric, options))
    error("Octave:undefined-function", "'normalize' undefined");
  end
  [scaled, centre, scale] = zscore(values, 0, options{:});
end
