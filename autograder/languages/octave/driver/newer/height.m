function count = height(values)
  count = size(values, 1);
end
