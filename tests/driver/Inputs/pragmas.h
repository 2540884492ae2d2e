#define STRINGIZE(...) #__VA_ARGS__
#define ACC(...) _Pragma(STRINGIZE(acc __VA_ARGS__))
