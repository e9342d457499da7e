//! The instruction sets that hot loops are compiled for, and the one place that chooses among them.

use std::fmt;

/// An instruction set that this processor can run.
///
/// There is no way to make one that it cannot, which is what makes calling `target_feature` code sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Portable,
    /// `avx2,bmi1,bmi2,popcnt`
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// All that `Avx2` has, and `avx512f,avx512vl,avx512bw,avx512dq`.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// `neon`
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Isa {
    /// Every instruction set of this processor, narrowest first.
    pub fn available() -> Vec<Isa> {
        #[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), expect(unused_mut))]
        let mut found = vec![Isa(Level::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
                found.push(Isa(Level::Avx2));
                if has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq") {
                    found.push(Isa(Level::Avx512));
                }
            }
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            found.push(Isa(Level::Neon));
        }
        found
    }

    /// The instruction set on which this processor runs most searches fastest.
    pub fn best() -> Isa {
        let mut available = Self::available();
        // Processors with AVX-512 but no VBMI2, such as Skylake, lower their clock for it by more than it gains.
        #[cfg(target_arch = "x86_64")]
        available.retain(|isa| isa.0 != Level::Avx512 || std::arch::is_x86_feature_detected!("avx512vbmi2"));
        available.pop().unwrap_or(Isa(Level::Portable))
    }

    /// `portable`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "neon",
        }
    }

    pub(crate) fn level(self) -> Level {
        self.0
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
