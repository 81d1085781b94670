function RMS = rms(predicted, actual)
% Return the root mean square error of some predictions.
%
%     RMS = sqrt(sum((predicted - actual)^2) / m)
%
% predicted  m x 1: what the model says.
% actual     m x 1: the true values.
%
% RMS is one number, in the units of the values. This file hides MATLAB's own rms, so do not
% call that.
%
% Example: the errors are 1 and -7, so RMS = sqrt((1 + 49) / 2).
%
% >> RMS = rms([3; 2], [2; 9])
% RMS = 5

    % BEGIN SOLUTION
    errors = predicted - actual;
    RMS = sqrt(mean(errors .^ 2));
    % END SOLUTION
end
