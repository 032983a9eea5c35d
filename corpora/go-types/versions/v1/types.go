// +groupName=example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.count,statuspath=.status.count,selectorpath=.status.selector
// +kubebuilder:resource:path=ovens,singular=oven,shortName=ov;kl,categories={all,pottery},scope=Cluster
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Site,type=string,JSONPath=".spec.site",description="Where, exactly",priority=1,format=name
// +kubebuilder:selectablefield:JSONPath=.spec.site
// +kubebuilder:metadata:annotations="example.com/a=b=c",labels={"tier=core","team=kiln"}
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}
