// Runs the workload of receptions.c in ns-3's UAN module.
//
// usage: ns3-aloha NODES
#include <ns3/core-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/uan-module.h>

#include <cassert>
#include <cmath>
#include <cstdio>
#include <ctime>

using namespace ns3;

// The MAC adds a header of 3 bytes.
enum { RECEPTION_COUNT = 400000, PAYLOAD_BYTES = 32 };
static const double MEAN_SEND_INTERVAL_S = (PAYLOAD_BYTES + 3) * 8 / 1000.0 / 0.5;

static NetDeviceContainer devices;
static size_t reception_count, decoded_count;
static Ptr<UniformRandomVariable> uniform;

static bool on_packet(Ptr<NetDevice>, Ptr<const Packet>, uint16_t, const Address &) {
    decoded_count++;
    return true;
}

static void send_packet() {
    Ptr<NetDevice> sender = devices.Get(uniform->GetInteger(0, devices.GetN() - 1));
    if (sender->Send(Create<Packet>(PAYLOAD_BYTES), sender->GetBroadcast(), 0))
        reception_count += devices.GetN() - 1;
    if (reception_count < RECEPTION_COUNT)
        Simulator::Schedule(Seconds(-MEAN_SEND_INTERVAL_S * std::log(uniform->GetValue())),
                            send_packet);
}

int main(int, char **argv) {
    uniform = CreateObject<UniformRandomVariable>();
    NodeContainer nodes;
    nodes.Create(std::stoi(argv[1]));
    for (auto node = nodes.Begin(); node != nodes.End(); node++) {
        auto mobility = CreateObject<ConstantPositionMobilityModel>();
        mobility->SetPosition({uniform->GetValue(0, 2000), uniform->GetValue(0, 2000), 20});
        (*node)->AggregateObject(mobility);
    }
    UanModesList modes;
    modes.AppendMode(UanTxModeFactory::CreateMode(UanTxMode::FSK, 1000, 1000, 25000, 4000, 2, ""));
    auto channel = CreateObject<UanChannel>();
    channel->SetPropagationModel(CreateObject<UanPropModelThorp>());
    UanHelper helper;
    helper.SetPhy("ns3::UanPhyGen", "SupportedModes", UanModesListValue(modes), "TxPower",
                  DoubleValue(180));
    helper.SetMac("ns3::UanMacAloha");
    devices = helper.Install(nodes, channel);
    for (auto device = devices.Begin(); device != devices.End(); device++)
        (*device)->SetReceiveCallback(MakeCallback(on_packet));

    std::clock_t start = std::clock();
    Simulator::ScheduleNow(send_packet);
    Simulator::Run();
    std::printf("%.0f\n", double(reception_count) * CLOCKS_PER_SEC / double(std::clock() - start));
    assert(std::fabs(double(decoded_count) / double(reception_count) - 0.41) < 0.06);
    Simulator::Destroy();
}
