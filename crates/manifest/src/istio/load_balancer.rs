//! How a DestinationRule spreads requests over pods.

use std::time::Duration;

use source::Spanned;

use crate::{Map, Text};

messages! {
    strict struct LoadBalancer {
        /// An algorithm that ignores the request. The default is LEAST_REQUEST.
        simple: Option<Spanned<Algorithm>> = "simple" [one_of("policy")],
        /// Sends requests with the same key to the same pod.
        consistent_hash: Option<ConsistentHash> = "consistentHash" [one_of("policy")],
        /// How regions and zones are preferred.
        locality: Option<LocalitySetting> = "localityLbSetting",
        /// The older form of `warmup.duration`.
        warmup_duration: Option<Spanned<Duration>> = "warmupDurationSecs",
        /// Raises a new pod's share gradually.
        warmup: Option<Warmup> = "warmup",
    }

    strict struct ConsistentHash {
        /// Takes the key from this header.
        header: Option<Text> = "httpHeaderName" [one_of("key")],
        /// Takes the key from this cookie.
        cookie: Option<HashCookie> = "httpCookie" [one_of("key")],
        /// Takes the client's address as the key.
        use_source_ip: Option<Spanned<bool>> = "useSourceIp" [one_of("key")],
        /// Takes the key from this query parameter.
        query_parameter: Option<Text> = "httpQueryParameterName" [one_of("key")],
        /// Maps keys to pods with a hash ring, as is the default.
        ring_hash: Option<RingHash> = "ringHash" [one_of("algorithm")],
        /// Maps keys to pods with a Maglev table.
        maglev: Option<Maglev> = "maglev" [one_of("algorithm")],
        /// The older form of `ringHash.minimumRingSize`.
        minimum_ring_size: Option<Spanned<u64>> = "minimumRingSize",
    }

    strict struct HashCookie {
        /// It is the cookie's name.
        name: Text = "name",
        /// The path of a cookie that the proxy sets.
        path: Option<Text> = "path",
        /// Makes the proxy set a missing cookie, with this lifetime.
        ttl: Option<Spanned<Duration>> = "ttl",
        /// Further attributes of a cookie that the proxy sets.
        attributes: Vec<CookieAttribute> = "attributes",
    }

    strict struct CookieAttribute {
        /// It is the attribute's name, such as `SameSite`.
        name: Text = "name",
        /// The attribute's value, if it takes one.
        value: Option<Text> = "value",
    }

    strict struct RingHash {
        /// The least number of points on the ring.
        minimum_ring_size: Option<Spanned<u64>> = "minimumRingSize",
    }

    strict struct Maglev {
        /// The table's size, a prime.
        table_size: Option<Spanned<u64>> = "tableSize",
    }

    strict struct Warmup {
        /// It is how long a new pod takes to reach its full share.
        duration: Spanned<Duration> = "duration",
        /// The percentage of its share that a pod starts with.
        minimum_percent: Option<Spanned<f64>> = "minimumPercent",
        /// How steeply the share rises. 1 is a straight line.
        aggression: Option<Spanned<f64>> = "aggression",
    }

    strict struct LocalitySetting {
        /// Fixed shares for each locality, by the client's.
        distribute: Vec<LocalityShares> = "distribute",
        /// Which region takes over from which.
        failover: Vec<RegionFailover> = "failover",
        /// Labels that rank pods by how many they share with the client.
        failover_priority: Vec<Text> = "failoverPriority",
        /// Whether locality counts at all.
        enabled: Option<Spanned<bool>> = "enabled",
    }

    strict struct LocalityShares {
        /// The client's locality, as `region/zone/*`.
        from: Option<Text> = "from",
        /// Percentages by locality.
        to: Map<Spanned<u32>> = "to",
    }

    strict struct RegionFailover {
        /// The client's region.
        from: Option<Text> = "from",
        /// The region to use when that one fails.
        to: Option<Text> = "to",
    }
}

enums! {
    enum Algorithm {
        Unspecified = "UNSPECIFIED",
        LeastConn = "LEAST_CONN",
        Random = "RANDOM",
        Passthrough = "PASSTHROUGH",
        RoundRobin = "ROUND_ROBIN",
        LeastRequest = "LEAST_REQUEST",
    }
}
