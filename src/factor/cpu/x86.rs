//! Values that prove that this CPU has a set of instructions. Each set includes the one before.

/// Defines a proof from one list of features, so that what is enabled is what was detected.
macro_rules! proof {
    ($(#[$doc:meta])* $name:ident: $($feature:tt)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(());

        impl $name {
            pub(super) fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }

            /// Runs `work`. All that is inlined into it is compiled with these instructions.
            #[inline(always)]
            pub fn enable<T>(self, work: impl FnOnce() -> T) -> T {
                #[inline]
                $(#[target_feature(enable = $feature)])*
                fn enabled<T>(work: impl FnOnce() -> T) -> T {
                    work()
                }
                // SAFETY: `self` exists, so `detect` saw these features.
                unsafe { enabled(work) }
            }
        }
    };
}

proof! {
    /// AVX2 and what came with it: Intel since Haswell, AMD since Zen.
    Avx2: "avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"
}

proof! {
    /// The parts of AVX-512 that every server with it has: Intel since Skylake, AMD since Zen 4.
    Avx512: "avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"
        "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"
}

proof! {
    /// AVX-512 with 52-bit integer products: Intel since Ice Lake, AMD since Zen 4.
    Ifma: "avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"
        "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"
        "avx512ifma" "avx512vpopcntdq"
}

impl Avx512 {
    #[inline(always)]
    pub fn avx2(self) -> Avx2 {
        Avx2(())
    }
}

impl Ifma {
    #[inline(always)]
    pub fn avx512(self) -> Avx512 {
        Avx512(())
    }
}
