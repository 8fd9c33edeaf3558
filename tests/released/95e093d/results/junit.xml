<testsuites tests="10" failures="4" errors="1">
  <testsuite name="1001.ipynb" tests="3" failures="0" errors="0">
    <testcase classname="1001" name="swap" />
    <testcase classname="1001" name="histogram" />
    <testcase classname="1001" name="clear_tail" />
  </testsuite>
  <testsuite name="1002.ipynb" tests="3" failures="2" errors="0">
    <testcase classname="1002" name="swap" />
    <testcase classname="1002" name="histogram">
      <failure message="negative-index-wraps">✗ histogram: right on ordinary data, wrong when a value is negative

    data = [0, -1, 2]   bins = 3
    expected  [1, 0, 1]
    yours     [1, 0, 2]
                     ^

A negative index counts from the end, even with `mode="drop"`, so -1 landed in the last bin.
Read: 3.5 Negative indices (chapters/en/03_scatter_gather.ipynb)</failure>
    </testcase>
    <testcase classname="1002" name="clear_tail">
      <failure message="wrong-values">✗ clear_tail: right on ordinary data, wrong when `k` is 0

    x = [-7.0, -3.0, 1.0]   k = 0
    expected  [-7.0, -3.0, 1.0]
    yours     [ 0.0,  0.0, 0.0]
                ^^^   ^^^  ^^^

Since `-0` is `0`, the slice `[-k:]` is then the whole array.
Read: 2.4 Integers and slices (chapters/en/02_at.ipynb)</failure>
    </testcase>
  </testsuite>
  <testsuite name="1004.ipynb" tests="1" failures="0" errors="1">
    <testcase classname="1004" name="read">
      <error message="this is a web page, not a notebook; download the .ipynb file itself" />
    </testcase>
  </testsuite>
  <testsuite name="late/1003.ipynb" tests="3" failures="2" errors="0">
    <testcase classname="1003" name="swap">
      <failure message="item-assignment">✗ swap: JAX 배열의 원소에는 대입할 수 없습니다

    `swap` 함수, 2번째 줄:
        x[i], x[j] = x[j], x[i]
    TypeError: JAX arrays are immutable and do not support in-place item assignment. Instead of x[idx] = y, use x = x.at[idx].set(y) or another .at[] method

문제가 된 값: `x` (float32[3])
JAX 배열은 불변이어서 `x[i] = v`나 `x[i] += v`로 값을 쓸 수 없습니다.
갱신된 새 배열을 받아 변수에 담으세요.
    x = x.at[index].set(value)
읽어 보기: 2.1 대입 대신 `.at` (chapters/ko/02_at.ipynb)</failure>
    </testcase>
    <testcase classname="1003" name="histogram">
      <failure message="negative-index-wraps">✗ histogram: 보통 입력에서는 맞지만 값이 음수일 때 틀립니다

    data = [0, -1, 2]   bins = 3
    기댓값   [1, 0, 1]
    내 결과  [1, 0, 2]
                    ^

음수 인덱스는 `mode="drop"`에서도 끝에서부터 세므로, -1이 마지막 구간에 들어갔습니다.
읽어 보기: 3.5 음수 인덱스 (chapters/ko/03_scatter_gather.ipynb)</failure>
    </testcase>
    <testcase classname="1003" name="clear_tail" />
  </testsuite>
</testsuites>
