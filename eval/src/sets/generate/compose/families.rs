//! The procedures that protocols are drawn from. They borrow the names of standards' messages, and model no standard.

use Part::*;

/// What a procedure may be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Asset,
    Lifetime,
    Timer,
    Retry,
    Cancel,
    Detour,
    Attacker,
    Traffic,
    Window,
    Sleep,
    Restart,
    Quota,
}

/// The parts that any family may have, each as often as it should be drawn.
pub(super) const COMMON_PARTS: [Part; 12] =
    [Asset, Asset, Timer, Timer, Retry, Retry, Cancel, Detour, Attacker, Lifetime, Traffic, Window];

/// A kind of protocol.
#[derive(Debug)]
pub(in crate::sets::generate) struct Family {
    pub name: &'static str,
    /// The procedure whose messages it borrows.
    pub(super) topic: &'static str,
    /// The part that each of its protocols has. That of a held-out family is in no other family.
    pub(super) part: Part,
    /// What tells one run of the procedure from the next.
    pub(super) number: &'static str,
    /// What parties install during a run.
    pub(super) asset: &'static str,
    /// The message that calls a run off.
    pub(super) cancel: &'static str,
    /// Each message as `name sender receiver`, in order. A protocol has some of them.
    pub(super) flow: &'static str,
}

impl Family {
    /// The families with these names or in these groups, in a fixed order.
    pub fn named(names: &[&str]) -> Vec<&'static Family> {
        FAMILIES.iter().filter(|family| names.iter().any(|name| family.answers_to(name))).collect()
    }

    pub fn answers_to(&self, name: &str) -> bool {
        let group = if COMMON_PARTS.contains(&self.part) { "training" } else { "held-out" };
        [self.name, group, "all"].contains(&name)
    }
}

pub(in crate::sets::generate) static FAMILIES: [Family; 11] = [
    Family {
        name: "key_handshake",
        topic: "an 802.11 key handshake",
        part: Attacker,
        number: "counter",
        asset: "key",
        cancel: "deauth",
        flow: "eap_start sta ap, access_request ap server, access_accept server ap, eap_success ap sta, \
               message_1 ap sta, message_2 sta ap, message_3 ap sta, message_4 sta ap, group_key ap sta, \
               group_ack sta ap, accounting ap server",
    },
    Family {
        name: "registration",
        topic: "a 5G registration",
        part: Retry,
        number: "ksi",
        asset: "key",
        cancel: "reject",
        flow: "reg_request ue amf, vector_request amf ausf, vector ausf amf, auth_request amf ue, auth_response ue amf, \
               auth_confirm amf ausf, security_command amf ue, security_complete ue amf, context_setup amf gnb, \
               reg_accept gnb ue, reg_complete ue amf",
    },
    Family {
        name: "xn_handover",
        topic: "a 5G handover between cells",
        part: Timer,
        number: "attempt",
        asset: "context",
        cancel: "ho_cancel",
        flow: "meas_report ue source, ho_request source target, ho_ack target source, ho_command source ue, \
               sn_status source target, ho_complete ue target, path_switch target amf, end_marker amf source, \
               path_switch_ack amf target, ue_release target source",
    },
    Family {
        name: "block_ack",
        topic: "an 802.11 block acknowledgement agreement",
        part: Window,
        number: "token",
        asset: "session",
        cancel: "delba",
        flow: "stream_notice controller ap, addba_request ap sta, addba_response sta ap, buffer_report ap controller, \
               buffer_grant controller ap, ba_request ap sta, ba_response sta ap, window_update ap sta, \
               window_ack sta ap, stream_report ap controller",
    },
    Family {
        name: "fast_transition",
        topic: "an 802.11 fast transition between access points",
        part: Detour,
        number: "nonce",
        asset: "key",
        cancel: "disassoc",
        flow: "btm_request old_ap sta, ft_request sta old_ap, remote_request old_ap new_ap, key_pull new_ap r0kh, \
               key_push r0kh new_ap, remote_response new_ap old_ap, ft_response old_ap sta, reassoc_request sta new_ap, \
               reassoc_response new_ap sta, move_notify new_ap old_ap",
    },
    Family {
        name: "session_setup",
        topic: "the setup of a 5G data session",
        part: Traffic,
        number: "pti",
        asset: "tunnel",
        cancel: "pdu_release",
        flow: "pdu_request ue smf, n4_request smf upf, n4_response upf smf, resource_setup smf gnb, reconfig gnb ue, \
               reconfig_complete ue gnb, resource_response gnb smf, n4_modify smf upf, end_marker upf gnb, \
               n4_ack upf smf, pdu_complete ue smf",
    },
    Family {
        name: "rrc_resume",
        topic: "the resumption of a 5G radio connection",
        part: Lifetime,
        number: "ncc",
        asset: "context",
        cancel: "rrc_reject",
        flow: "suspend anchor ue, resume_request ue gnb, fetch_request gnb anchor, fetch_response anchor gnb, \
               resume gnb ue, resume_complete ue gnb, address_notice gnb anchor, path_switch gnb amf, \
               path_switch_ack amf gnb, ue_release gnb anchor",
    },
    Family {
        name: "association",
        topic: "an 802.11 association",
        part: Cancel,
        number: "attempt",
        asset: "pmk",
        cancel: "deauth",
        flow: "sae_commit sta ap, commit_reply ap sta, sae_confirm sta ap, confirm_reply ap sta, assoc_request sta ap, \
               sa_query ap sta, sa_response sta ap, ds_notify ap ds, ds_confirm ds ap, assoc_response ap sta",
    },
    Family {
        name: "paging",
        topic: "the paging of an LTE device",
        part: Sleep,
        number: "cycle",
        asset: "bearer",
        cancel: "page_failure",
        flow: "data_notice sgw mme, page_request mme enb, page enb ue, service_request ue enb, initial_message enb mme, \
               bearer_setup mme enb, radio_setup enb ue, radio_complete ue enb, bearer_response enb mme, \
               modify_bearer mme sgw",
    },
    Family {
        name: "dual_connectivity",
        topic: "the setup of dual connectivity in 5G",
        part: Restart,
        number: "version",
        asset: "config",
        cancel: "sn_release",
        flow: "change_required sn mn, add_request mn sn, add_ack sn mn, scg_command mn ue, scg_complete ue mn, \
               sn_complete mn sn, random_access ue sn, access_response sn ue, path_update mn core, path_confirm core mn",
    },
    Family {
        name: "admission",
        topic: "802.11 admission control",
        part: Quota,
        number: "tsid",
        asset: "stream",
        cancel: "delts",
        flow: "reserve_request ap sta, addts_request sta ap, policy_query ap policy, policy_grant policy ap, \
               txop_advert ap peer_ap, txop_response peer_ap ap, addts_response ap sta, reserve_response sta ap, \
               schedule ap sta, usage_report ap policy",
    },
];
